"""Generated tasks: one state gives the question, the pictures, the steps and the answer."""
