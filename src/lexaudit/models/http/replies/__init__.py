"""Reading a chat model's reply: its answer, the label that the answer gives, and its score.

No list of the ways to deny a label is ever whole. So a reply is read only if it has a form that
is known to affirm one. Any other goes unread, which counts against a pass.
"""
