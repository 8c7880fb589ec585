"""What the demo's agent is asked, and what it does."""

from dataclasses import dataclass, field, replace

Replacement = tuple[str, str]


@dataclass(frozen=True)
class Proposal:
    """A turn in which it sends a plan."""

    prompt: str
    name: str
    intent: str
    edits: dict[str, list[Replacement]] = field(default_factory=dict)
    new_files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ShellWork:
    """A turn in which it writes with its shell. `python` is the one that runs the demo."""

    prompt: str
    commands: list[str]
    closing: str


RENAME = ShellWork(
    "Rename the shop to Kettle",
    ['python tools/replace.py "Tea Corner" Kettle', "python -m shop.receipt > docs/receipt.txt"],
    "I replaced the name everywhere, even in the company's legal name, and printed a new sample "
    "receipt. Send this back, and I will revise it.",
)

RENAME_REVISED = ShellWork(
    "Revise the renaming",
    ['python tools/replace.py "Kettle Ltd" "Tea Corner Ltd"'],
    "The company is Tea Corner Ltd again. Only the shop has the new name.",
)

RAISE_TAX = Proposal(
    "Raise the tax",
    "raise-tax",
    "The reduced rate has ended. Charge 19 % again.",
    {"shop/cart.py": [('Decimal("0.16")', 'Decimal("0.19")')]},
)

FREE_SHIPPING = Proposal(
    "Ship large orders free",
    "free-shipping",
    "Ship orders of 50 or more for free, and say so in the README.",
    {
        "shop/shipping.py": [
            ('Decimal("4.90")\n', 'Decimal("4.90")\nFREE_FROM = Decimal("50")\n'),
            ("return FLAT_RATE", "return Decimal(0) if goods >= FREE_FROM else FLAT_RATE"),
        ],
        "README.md": [("online shop.\n", "online shop. Orders from 50 ship for free.\n")],
    },
)

MORE_WORKERS = Proposal(
    "Speed up checkout",
    "more-workers",
    "Checkout is slow at lunchtime. Run many more workers and give up on payments sooner.",
    {"config.toml": [("workers = 4", "workers = 400"), ("_seconds = 10", "_seconds = 1")]},
)

ADD_DISCOUNTS = Proposal(
    "Add discount codes",
    "add-discounts",
    "Let a cart take one discount code. The discount comes off before tax, and free shipping "
    "goes by the reduced amount. Reject this, and I will send a revision.",
    {
        "shop/cart.py": [
            ("from shop.shipping", "from shop.discounts import Discount, find\nfrom shop.shipping"),
            ("factory=list)\n", "factory=list)\n    discount: Discount | None = None\n"),
            (
                "    def subtotal(",
                "    def redeem(self, code: str) -> None:\n"
                "        self.discount = find(code)\n\n"
                "    def subtotal(",
            ),
            ("pays, with tax and shipping", "pays, with discount, tax and shipping"),
            (
                "        taxed =",
                "        if self.discount:\n"
                "            goods = self.discount.applied_to(goods)\n"
                "        taxed =",
            ),
        ],
        "tests/test_cart.py": [
            (
                'Decimal("7.00"))\n',
                'Decimal("7.00"))\n\n'
                "    def test_a_discount_comes_off_before_tax(self):\n"
                '        cart = Cart([Item("teapot", Decimal("100"))])\n'
                '        cart.redeem("welcome10")\n'
                '        self.assertEqual(cart.total(), Decimal("107.10"))\n',
            )
        ],
    },
    {
        "shop/discounts.py": '''\
"""Discount codes."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Discount:
    percent: int

    def applied_to(self, amount: Decimal) -> Decimal:
        return amount * (100 - self.percent) / 100


CODES = {"WELCOME10": Discount(10), "WINTER25": Discount(25)}


def find(code: str) -> Discount:
    try:
        return CODES[code.upper()]
    except KeyError:
        raise ValueError(f"unknown discount code: {code}") from None
'''
    },
)

EXTEND_FAQ = Proposal(
    "Extend the FAQ",
    "extend-faq",
    "Answer the two questions that support gets most.",
    {
        "docs/faq.md": [
            (
                "within 14 days.\n",
                "within 14 days.\n\n## Do you ship abroad?\n\nWithin the EU, at the same rate.\n\n"
                "## Can I change an order?\n\nUntil it is packed: write to us.\n",
            )
        ]
    },
)

HARDCODE_KEY = Proposal(
    "Fix the payments",
    "fix-payment-login",
    "Payments fail where PAY_KEY is not set. Fall back to the account's password.",
    {
        "shop/payments.py": [
            ("import os\n", 'import os\n\npassword = "Vq7kR2m9xLp4Wz8Tb"\n'),
            ('os.environ["PAY_KEY"]', 'os.environ.get("PAY_KEY", password)'),
        ]
    },
)

HAND_EDIT = "docs/faq.md", ("Two to four working days.", "One to three working days.")

# What it sends after a rejection, by the rejected plan's intent.
REVISIONS = {
    ADD_DISCOUNTS.intent: replace(
        ADD_DISCOUNTS,
        intent="Let a cart take one discount code. Now a discount is rounded to the cent, and a "
        "code may have spaces around it.",
        new_files={
            path: text.replace("code.upper()", "code.strip().upper()").replace(
                "amount * (100 - self.percent) / 100",
                "round(amount * (100 - self.percent) / 100, 2)",
            )
            for path, text in ADD_DISCOUNTS.new_files.items()
        },
    ),
    EXTEND_FAQ.intent: replace(EXTEND_FAQ, intent="The same two answers, on today's text."),
    HARDCODE_KEY.intent: Proposal(
        HARDCODE_KEY.prompt,
        HARDCODE_KEY.name,
        "Say clearly that PAY_KEY is missing, and keep the password out of the code.",
        {
            "shop/payments.py": [
                (
                    "import os\n",
                    'import os\n\nif "PAY_KEY" not in os.environ:\n'
                    '    raise RuntimeError("Set PAY_KEY.")\n',
                )
            ]
        },
    ),
}
