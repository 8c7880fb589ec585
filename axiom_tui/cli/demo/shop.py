"""The scratch project as the demo finds it."""

FILES = {
    ".gitignore": ".axiom/\n__pycache__/\n",
    "README.md": """\
# Shop

Carts, prices and shipping for a small online shop.

    python -m unittest
""",
    "config.toml": """\
[server]
host = "127.0.0.1"
port = 8080
workers = 4

[payments]
provider = "example-pay"
timeout_seconds = 10
""",
    "docs/about.md": """\
# About Tea Corner

We have sold loose tea since 2009.

The shop is run by Tea Corner Ltd, company number 0123456.
""",
    "docs/faq.md": """\
# Questions

## How long does shipping take?

Two to four working days.

## Can I return an order?

Yes, within 14 days.
""",
    "shop/__init__.py": "",
    "shop/cart.py": '''\
"""A cart and what it costs."""

from dataclasses import dataclass, field
from decimal import Decimal

from shop.shipping import shipping_for

TAX_RATE = Decimal("0.16")
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Item:
    name: str
    price: Decimal
    quantity: int = 1


@dataclass
class Cart:
    items: list[Item] = field(default_factory=list)

    def add(self, item: Item) -> None:
        self.items.append(item)

    def subtotal(self) -> Decimal:
        return sum((item.price * item.quantity for item in self.items), Decimal(0))

    def total(self) -> Decimal:
        """What the customer pays, with tax and shipping."""
        goods = self.subtotal()
        taxed = goods * (1 + TAX_RATE)
        return (taxed + shipping_for(goods)).quantize(CENT)
''',
    "shop/receipt.py": '''\
"""What a customer gets with an order."""


def receipt(total: str) -> str:
    return f"Thank you for shopping at Tea Corner. You paid {total}."


if __name__ == "__main__":
    print(receipt("12.50"))
''',
    "shop/shipping.py": '''\
"""What delivery costs."""

from decimal import Decimal

FLAT_RATE = Decimal("4.90")


def shipping_for(goods: Decimal) -> Decimal:
    return FLAT_RATE
''',
    "shop/payments.py": '''\
"""Talking to the payment provider."""

import os


def credentials() -> dict[str, str]:
    return {"user": "shop", "key": os.environ["PAY_KEY"]}
''',
    "tools/replace.py": '''\
"""Replace one text with another, in the code and the docs."""

import sys
from pathlib import Path

old, new = (text.encode() for text in sys.argv[1:])
for path in [*Path("shop").glob("*.py"), *Path("docs").glob("*.md")]:
    if old in path.read_bytes():
        path.write_bytes(path.read_bytes().replace(old, new))
''',
    "tests/__init__.py": "",
    "tests/test_cart.py": """\
import unittest
from decimal import Decimal

from shop.cart import Cart, Item


class CartTest(unittest.TestCase):
    def test_subtotal_counts_quantities(self):
        cart = Cart([Item("tea", Decimal("3.50"), quantity=2)])
        self.assertEqual(cart.subtotal(), Decimal("7.00"))
""",
}
