exports.total = function (amount, member) {
  if (member) {
    const saved = amount / 10;
    amount -= saved;
  }
  return amount;
};
