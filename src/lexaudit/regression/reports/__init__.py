"""Two attacks' reports side by side: is the new model easier to flip?"""
