"""The rules of each exercise, and the mistakes that break them."""
