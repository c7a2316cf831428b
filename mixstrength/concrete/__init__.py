"""What a textbook says: materials, the mix table, yield, maturity, specimens, carbon and the codes."""
