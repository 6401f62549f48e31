"""From an entry to its runs. With the three trainers beside it, all the code behind `fit`."""
