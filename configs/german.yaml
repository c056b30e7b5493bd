# Statlog German Credit (Hans Hofmann, UCI Machine Learning Repository, CC BY 4.0).
# UCI's code table is wrong. The labels follow Ulrike Grömping's correction in South German Credit (2019).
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
    label: Checking account
    type: categorical
    values: [A11, A12, A13, A14]
    reason: Status of the checking account
    labels:
      A11: No account
      A12: Overdrawn
      A13: 0 to under 200 DM
      A14: 200 DM or more, or salary paid in for a year
  Duration_in_month:
    label: Length of the loan, months
    type: numeric
    min: 1
    max: 120
    reason: Length of the loan
  Credit_history:
    label: Credit history
    type: categorical
    values: [A30, A31, A32, A33, A34]
    labels:
      A30: Past delays
      A31: Critical account or loans elsewhere
      A32: No loans or all repaid
      A33: Current loans on time
      A34: All loans here repaid
  Purpose:
    label: Purpose of the loan
    type: categorical
    values: [A40, A41, A42, A43, A44, A45, A46, A47, A48, A49, A410]
    labels:
      A40: Other
      A41: New car
      A42: Used car
      A43: Furniture
      A44: Radio or TV
      A45: Appliances
      A46: Repairs
      A47: Education
      A48: Holiday
      A49: Retraining
      A410: Business
  Credit_amount:
    label: Amount of the loan, DM
    type: numeric
    min: 1
    max: 100000
    reason: Amount requested
  Savings_account_bonds:
    label: Savings
    type: categorical
    values: [A61, A62, A63, A64, A65]
    labels:
      A61: None or unknown
      A62: Under 100 DM
      A63: 100 to 499 DM
      A64: 500 to 999 DM
      A65: 1,000 DM or more
  Present_employment_since:
    label: Time in present employment
    type: categorical
    values: [A71, A72, A73, A74, A75]
    labels: {A71: Unemployed, A72: Under 1 year, A73: 1 to 3 years, A74: 4 to 6 years, A75: 7 years or more}
  Installment_rate_in_percentage_of_disposable_income:
    label: Instalment relative to income
    type: numeric
    min: 1
    max: 4
    labels: {1: 35% or more, 2: 25 to 34%, 3: 20 to 24%, 4: Under 20%}
  Personal_status_and_sex:
    label: Personal status and sex
    type: categorical
    values: [A91, A92, A93, A94, A95]
    exclude: protected characteristic
    labels:
      A91: Divorced or separated man
      A92: Woman who is not single, or single man
      A93: Married or widowed man
      A94: Single woman
  Other_debtors_guarantors:
    label: Co-applicants and guarantors
    type: categorical
    values: [A101, A102, A103]
    labels: {A101: None, A102: Co-applicant, A103: Guarantor}
  Present_residence_since:
    label: Time at present address
    type: numeric
    min: 1
    max: 4
    labels: {1: Under 1 year, 2: 1 to 3 years, 3: 4 to 6 years, 4: 7 years or more}
  Property:
    label: Property owned
    type: categorical
    values: [A121, A122, A123, A124]
    labels: {A121: None or unknown, A122: Car or other, A123: Savings plan or life insurance, A124: Real estate}
  Age_in_years:
    label: Age of applicant
    type: numeric
    min: 18
    max: 100
  Other_installment_plans:
    label: Other instalment plans
    type: categorical
    values: [A141, A142, A143]
    labels: {A141: Bank, A142: Stores, A143: None}
  Housing:
    label: Housing
    type: categorical
    values: [A151, A152, A153]
    labels: {A151: Free, A152: Rented, A153: Owned}
  Number_of_existing_credits_at_this_bank:
    label: Loans at this bank
    type: numeric
    min: 1
    max: 10
    reason: Existing credits at this bank
    labels: {1: One, 2: 2 or 3, 3: 4 or 5, 4: 6 or more}
  Job:
    label: Type of job
    type: categorical
    values: [A171, A172, A173, A174]
    labels:
      A171: Unemployed or unskilled non-resident
      A172: Unskilled resident
      A173: Skilled
      A174: Manager, self-employed or highly qualified
  Number_of_people_being_liable_to_provide_maintenance_for:
    label: Number of dependants
    type: numeric
    min: 1
    max: 10
    labels: {1: Up to two, 2: Three or more}
  Telephone:
    label: Telephone
    type: categorical
    values: [A191, A192]
    labels: {A191: "No", A192: "Yes"}
  foreign_worker:
    label: Foreign worker
    type: categorical
    values: [A201, A202]
    exclude: protected characteristic
    labels: {A201: "No", A202: "Yes"}

# The default fits the points of all bins together. For a classic logistic regression on WOE, uncomment:
# model: {method: woe}

# Applicants of 62 or more get no fewer points for age than any younger group.
# Foreign workers' approval rate is set against that of the others, A201.
fairness: {age: Age_in_years, groups: {foreign_worker: A201}}

evaluation:
  costs: {accept_bad: 5, reject_good: 1}

output: ../reports/german
