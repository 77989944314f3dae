"""What a profile is once it is read: tables, ranks, and a selection of them."""
