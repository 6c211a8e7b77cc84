"""Tables, figures and scores for publication."""
