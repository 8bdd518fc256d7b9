"""Character edits and paraphrases against spam, topic and toxicity models."""
