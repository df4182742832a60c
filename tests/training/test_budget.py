from tf_mumt.model.schedule import Budget


def test_the_time_left_of_a_budget_in_steps_counts_all_that_the_clock_does():
    budget, began = Budget(True, 1001), (1, 30.0)
    assert budget.seconds_left(1, 30.0, began) is None
    assert budget.seconds_left(201, 130.0, began) == 400
    assert Budget(False, 600).seconds_left(201, 130.0, began) == 470
