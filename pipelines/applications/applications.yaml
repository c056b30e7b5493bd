# A made-up lender's applications for personal loans. Every row is generated; none comes from a real person.
data:
  path: data/applications.csv
  dictionary: data/dictionary.csv  # labels for the columns and their codes
  id: application_id
  date: applied_on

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
  where: old_decision = 'reject'
  method: fuzzy
  odds_factor: 1.5

features:
  dti: {label: Debt payments to income}
  months_since_late:
    special: [-1]  # a code for never, and no number of months
    reasons: {missing: No bureau record}
  utilisation: {reasons: {missing: No bureau record}}
  searches: {reasons: {missing: No bureau record}}

# Approve 60% of all applicants, refer those up to 10 points short, and decline a bankrupt at any score.
policy:
  approval_rate: 0.6
  refer: 10
  rules: {bankrupt: {where: bankruptcies > 0, reason: Bankruptcy on file}}

grades: {A: 0.01, B: 0.03, C: 0.08, D: 0.2, E: 1}  # each grade's highest PD

benchmark: {column: old_score}  # the score that the card is to replace; it is no candidate
segments: [channel]             # Gini, calibration and approval for each channel

fairness:
  groups: {ethnic_group: A}  # never scored; each group's approval rate is set against group A's
  age: age                   # applicants of 62 or more get no fewer points for age than any younger group

evaluation:
  test_from: 2023-07-01  # the last six months are the out-of-time sample
  test_share: 0.25       # and this share of the earlier rows is held out too
  folds: 5

output: reports
