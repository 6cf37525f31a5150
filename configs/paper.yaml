# Table 2 of the demonstration paper, scored as its authors' program scores.
# Choose a row with --strategy and --template, and give --train, --dev and --test.
recipe: paper
search: exhaustive
paper_filter: true
# The authors' program looks a type's name up as one entry, so PER reads as [UNK].
label_tokens: vocabulary
