"""Transfer-learned classifiers: training and hardening."""
