package shop

func Total(amount int, member bool) int {
	if member {
		saved := amount / 10
		amount -= saved
	}
	return amount
}
