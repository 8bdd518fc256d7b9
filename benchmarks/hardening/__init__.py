"""How much `harden` helps, beside plain training and TextAttack's."""
