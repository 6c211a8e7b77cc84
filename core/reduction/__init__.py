"""From a score and a recipe to the fate of each note."""
