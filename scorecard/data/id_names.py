"""The column names that identifiers go by."""

import re

# The edge of a word in snake_case, in camelCase or between spaces.
_EDGE = r"(?:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]))"
_RECORD = (
    "acc|acct|account|agreement|app|appl|applicant|application|borrower|case|client|contract|cust|customer|facility|"
    "file|listing|ln|loan|member|obs|order|person|policy|rec|record|ref|reference|row|seq|sequence|serial|unique|user"
)
_NUMBER = "no|nr|nbr|num|number|ref|reference|seq|#"
_CHECK_DIGIT = "(?:[ _.-]?(?:chk|check)[ _.-]?(?:dgt|digit))?"
ID_NAME = re.compile(
    rf"{_EDGE}(?i:id|uid|uuid|guid|identifier){_EDGE}"
    rf"|{_EDGE}(?i:key|serial|rownames?)$"
    rf"|{_EDGE}(?i:(?:{_RECORD})[ _.-]?(?:{_NUMBER}|id|key|code|index|idx){_CHECK_DIGIT})[.\d]*$"
    r"|^(?i:index|idx|row)$|^(?i:unnamed: )"
)
# A count can be named so too, as in enquiries_number.
NUMBER_NAME = re.compile(rf"{_EDGE}(?i:{_NUMBER})\.?$")
# Among ids, those that several rows may share.
BORROWER_NAME = re.compile(r"cust|client|acc(oun)?t|loan|member|borrower|applica|contract|^id$", re.IGNORECASE)
