"""The programme of treatments that removes the most risk within each year's budget.

`survey` turns the ruleset's treatments into jobs, by way of `offers`, `prospects`, `treated` and `effects`. `planner`
spends the money: on obligations, on `inspections`, and then through `scheduling`, which solves many years, and
`knapsack`, which solves one. `schemes` and `bundling` group neighbours, `budgets` and `holding` try other sums, and
`programme` holds the result.
"""

from geodecide.planning.amounts import parse_budget
from geodecide.planning.budgets import Totals
from geodecide.planning.options import PlanArguments, PlanOptions
from geodecide.planning.planning import make_plan
from geodecide.planning.programme import Plan
from geodecide.planning.yearly import Year

__all__ = ["Plan", "PlanArguments", "PlanOptions", "Totals", "Year", "make_plan", "parse_budget"]
