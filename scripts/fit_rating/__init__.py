"""Fit the built-in rating, which gives each flip its chance of being real.

    python -m benchmarks prepare sst2 imdb semeval isot celebrity newsgroups banking77 clinc150 \\
        sms orcas
    python -m scripts.fit_rating [--keep-network]

Run it after a change to the thesaurus, the rewording rules or the rating's features. It writes two
files in src/lexaudit/judge/rating/:

- network.json.xz scores a substitute where it stands. It learns from 200,000 substitutions, which
  the thesaurus's writer labelled, and takes about five CPU minutes.
- weights.json turns that score, and the signs of every other edit, into a chance. It learns from
  readers who knew nothing of the project, since they are stricter, and takes about one.

All labels are model-labelled, and are of training rows. The files in labels/ hold no text. A line
names a `set` of the benchmarks' data and a row by the hash of its `text`. Then it gives the span of
a `sentence`, whether to make that `lower` case, the `span` replaced within it, and the substitutes
accepted (`yes`) and refused (`no`); or the hash of a `rewording`, and whether it was `accepted`.
The verdicts on whole flips are in benchmarks/guided/readings/.
"""
