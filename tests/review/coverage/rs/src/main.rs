fn total(mut amount: u32, member: bool) -> u32 {
    if member {
        let saved = amount / 10;
        amount -= saved;
    }
    amount
}

fn main() {
    total(1, false);
}
