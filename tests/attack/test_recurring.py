import lexaudit


def test_a_swap_that_flipped_several_rows_is_measured_on_later_ones():
    def model(texts):
        return [0.1 if "movie" in text else 0.9 if "good" in text else 0.6 for text in texts]

    rows = [f"The film was good in week {at}." for at in range(32)]
    report = lexaudit.audit(model, rows, profile_queries=100)
    measured = [row.attempts["recurring"] for row in report.examples]
    assert all("film -> movie" in one.causes_tried and one.queries <= 2 for one in measured[16:])
    (cause,) = (one for one in report.attack.causes if one.name == "film -> movie")
    assert cause.raw_rate.count == cause.raw_rate.total == 32
