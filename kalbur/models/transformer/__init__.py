"""Fine-tuning and fast scoring of Hugging Face encoders."""
