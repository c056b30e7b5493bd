# A made-up lender's applications for personal loans. Every row is generated; none comes from a real person.
data:
  path: data/applications.csv
  dictionary: data/dictionary.csv  # labels for the columns and their codes
  id: application_id
  date: applied_on
  ignore: [old_score, ethnic_group]  # never candidates

target: {column: bad, bad: 1}  # blank for the rejects

# Worked out from the raw columns, here and wherever the card is used.
derived:
  dti: debt / income

# Taken out in this order, before anything is learned.
exclusions:
  staff: staff = 1
  fraud: fraud_flag = 'Y'

# The old policy's rejects have no outcome. Their odds of bad are taken to be 1.5 times those of like accepts.
rejects:
  where: decision = 'reject'
  method: fuzzy
  odds_factor: 1.5

features:
  dti: {label: Debt payments to income}
  months_since_late: {special: [-1]}  # a code for never, and no number of months

# Applicants of 62 or more get no fewer points for age than any younger group.
fairness: {age: age}

evaluation:
  test_from: 2023-07-01  # the last six months are the out-of-time sample
  test_share: 0.25       # and this share of the earlier rows is held out too
  folds: 5

output: reports
