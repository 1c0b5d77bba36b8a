"""Accept, approve and reject, and the journal that undoes them."""
