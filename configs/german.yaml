# Statlog German Credit (Hans Hofmann, UCI Machine Learning Repository, CC BY 4.0).
data:
  path: ../data/german.data
  columns:  # the file has no header
    - Status_of_existing_checking_account
    - Duration_in_month
    - Credit_history
    - Purpose
    - Credit_amount
    - Savings_account_bonds
    - Present_employment_since
    - Installment_rate_in_percentage_of_disposable_income
    - Personal_status_and_sex
    - Other_debtors_guarantors
    - Present_residence_since
    - Property
    - Age_in_years
    - Other_installment_plans
    - Housing
    - Number_of_existing_credits_at_this_bank
    - Job
    - Number_of_people_being_liable_to_provide_maintenance_for
    - Telephone
    - foreign_worker
    - Target

target: {column: Target, bad: 2}

features:
  Status_of_existing_checking_account:
    type: categorical
    values: [A11, A12, A13, A14]
    reason: Status of the checking account
  Duration_in_month:
    type: numeric
    min: 1
    max: 120
    reason: Length of the loan
  Credit_history:
    type: categorical
    values: [A30, A31, A32, A33, A34]
    reason: Credit history
  Purpose:
    type: categorical
    values: [A40, A41, A42, A43, A44, A45, A46, A47, A48, A49, A410]
    reason: Purpose of the loan
  Credit_amount:
    type: numeric
    min: 1
    max: 100000
    reason: Amount requested
  Savings_account_bonds:
    type: categorical
    values: [A61, A62, A63, A64, A65]
    reason: Savings
  Present_employment_since:
    type: categorical
    values: [A71, A72, A73, A74, A75]
    reason: Time in present employment
  Installment_rate_in_percentage_of_disposable_income:
    type: numeric
    min: 1
    max: 4
    reason: Instalment relative to income
  Personal_status_and_sex:
    type: categorical
    values: [A91, A92, A93, A94, A95]
    exclude: protected characteristic
  Other_debtors_guarantors:
    type: categorical
    values: [A101, A102, A103]
    reason: Co-applicants and guarantors
  Present_residence_since:
    type: numeric
    min: 1
    max: 4
    reason: Time at present address
  Property:
    type: categorical
    values: [A121, A122, A123, A124]
    reason: Property owned
  Age_in_years:
    type: numeric
    min: 18
    max: 100
    reason: Age of applicant
  Other_installment_plans:
    type: categorical
    values: [A141, A142, A143]
    reason: Other instalment plans
  Housing:
    type: categorical
    values: [A151, A152, A153]
    reason: Housing
  Number_of_existing_credits_at_this_bank:
    type: numeric
    min: 1
    max: 10
    reason: Existing credits at this bank
  Job:
    type: categorical
    values: [A171, A172, A173, A174]
    reason: Type of job
  Number_of_people_being_liable_to_provide_maintenance_for:
    type: numeric
    min: 1
    max: 10
    reason: Number of dependants
  Telephone:
    type: categorical
    values: [A191, A192]
    reason: Telephone
  foreign_worker:
    type: categorical
    values: [A201, A202]
    exclude: protected characteristic

# The default fits the points of all bins together. For a classic logistic regression on WOE, uncomment:
# model: {method: woe}

# Applicants of 62 or more get no fewer points for age than any younger group.
fairness: {age: Age_in_years}

evaluation:
  costs: {accept_bad: 5, reject_good: 1}

output: ../reports/german
