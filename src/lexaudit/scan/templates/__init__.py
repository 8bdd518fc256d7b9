"""What a chat template does with what messages say. Only `inspection` runs outside the sandbox."""
