"""`make measure`: counts the instructions of one inference on an emulated target."""
