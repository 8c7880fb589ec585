"""What a review passes to the one that takes its place."""

from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def hand_on(store: Store, ended: Review, review: Review) -> None:
    store.waivers.carry_over(ended.id, review.id)
    store.comments.carry_over(ended.id, review.id)
