# The fast recipe with searched demonstrations. Add --train, and --dev if you have one.
strategy: search
template: context
