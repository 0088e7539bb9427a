import pytest

from money import discounted, display, line_total, tax, total


def test_total_of_nothing_is_zero() -> None:
    assert total([]) == 0


def test_total_subtracts_refunds() -> None:
    assert total([20.00, -7.50]) == 12.50


def test_total_of_small_coins_is_exact() -> None:
    assert total([0.10, 0.20]) == 0.30


def test_line_total_of_one_item_is_its_price() -> None:
    assert line_total(19.99, 1) == 19.99


def test_line_total_of_several_items_is_exact() -> None:
    assert line_total(1.10, 3) == 3.30


def test_line_total_refuses_a_negative_quantity() -> None:
    with pytest.raises(ValueError, match="quantity"):
        line_total(1.00, -1)


def test_tax_is_a_percentage() -> None:
    assert tax(200.00, 7.5) == 15.00


def test_tax_at_a_zero_rate_is_zero() -> None:
    assert tax(19.99, 0) == 0


def test_tax_rounds_half_a_cent_up() -> None:
    assert tax(10.70, 25) == 2.68


def test_discount_lowers_the_amount() -> None:
    assert discounted(80.00, 25) == 60.00


def test_full_discount_is_free() -> None:
    assert discounted(19.99, 100) == 0


def test_discount_cannot_exceed_the_amount() -> None:
    with pytest.raises(ValueError, match="percent"):
        discounted(10.00, 101)


def test_display_groups_thousands() -> None:
    assert display(1234.5) == "$1,234.50"


def test_display_puts_the_sign_first() -> None:
    assert display(-5) == "-$5.00"
