# A made-up lender's applications for personal loans. Every row is generated; none comes from a real person.
data:
  path: data/applications.csv
  dictionary: data/dictionary.csv  # labels for the columns and their codes
  id: application_id
  date: applied_on
  ignore: [old_score, ethnic_group]  # never candidates

target: {column: bad, bad: 1}  # blank for the rejects

features:
  months_since_late: {special: [-1]}  # a code for never, and no number of months

# Applicants of 62 or more get no fewer points for age than any younger group.
fairness: {age: age}

evaluation:
  test_from: 2023-07-01  # the last six months are the out-of-time sample
  folds: 5

output: reports
