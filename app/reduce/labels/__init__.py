"""The scholar's own labels in Reduce: their lanes, and the editing of them."""
