def total(prices, member):
    amount = sum(prices)
    if member:
        saved = amount // 10
        # Members pay less.
        amount -= saved
    return amount


def refund(amount):
    return -amount
