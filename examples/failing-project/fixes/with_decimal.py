"""Arithmetic for invoices. Amounts are in dollars."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal


def _exact(number: float) -> Decimal:
    # Through str, so that 0.1 is one tenth and not the float nearest to it.
    return Decimal(str(number))


def _to_cents(amount: Decimal) -> float:
    return float(amount.quantize(Decimal("0.01"), ROUND_HALF_UP))


def total(amounts: Iterable[float]) -> float:
    result = Decimal(0)
    for amount in amounts:
        result += _exact(amount)
    return _to_cents(result)


def line_total(unit_price: float, quantity: int) -> float:
    if quantity < 0:
        raise ValueError("quantity must not be negative")
    return _to_cents(_exact(unit_price) * quantity)


def tax(amount: float, percent: float) -> float:
    """The tax on an amount. Half a cent rounds up."""
    return _to_cents(_exact(amount) * _exact(percent) / 100)


def discounted(amount: float, percent: float) -> float:
    if not 0 <= percent <= 100:
        raise ValueError("percent must be between 0 and 100")
    return _to_cents(_exact(amount) * (100 - _exact(percent)) / 100)


def display(amount: float) -> str:
    sign = "-" if amount < 0 else ""
    return f"{sign}${abs(amount):,.2f}"
