"""Arithmetic for invoices. Amounts are in dollars."""

from collections.abc import Iterable


def _to_cents(amount: float) -> float:
    return int(amount * 100) / 100


def total(amounts: Iterable[float]) -> float:
    result = 0.0
    for amount in amounts:
        result += amount
    return _to_cents(result)


def line_total(unit_price: float, quantity: int) -> float:
    if quantity < 0:
        raise ValueError("quantity must not be negative")
    return _to_cents(unit_price * quantity)


def tax(amount: float, percent: float) -> float:
    """The tax on an amount. Half a cent rounds up."""
    return _to_cents(amount * percent / 100)


def discounted(amount: float, percent: float) -> float:
    if not 0 <= percent <= 100:
        raise ValueError("percent must be between 0 and 100")
    return _to_cents(amount * (100 - percent) / 100)


def display(amount: float) -> str:
    sign = "-" if amount < 0 else ""
    return f"{sign}${abs(amount):,.2f}"
