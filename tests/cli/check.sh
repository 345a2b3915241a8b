#!/usr/bin/env bash
# The command line as its users meet it. Usage: check.sh PROGRAM, in a scratch folder.
set -euo pipefail
eintrain=$1
here=$(dirname "$0")

fail() { echo "FAILED: $*" >&2; exit 1; }

# refuses WORDS ARGUMENT...: one line with these words, a failing status, and the model as it was.
refuses() {
    local words=$1
    shift
    cp model.json before.json
    if "$eintrain" "$@" >out.txt 2>err.txt; then fail "accepted: $*"; fi
    [ "$(wc -l <err.txt)" = 1 ] && grep -qF -- "$words" err.txt || fail "$*: $(cat err.txt)"
    cmp -s model.json before.json || fail "changed the model: $*"
}

# close_to FILE COLUMN: the predictions on standard input equal that column, row by row.
close_to() {
    paste -d, - <(cut -d, -f"$2" "$1") | awk -F, 'NR > 1 { ++rows; if (($1 - $2)^2 > 1e-16) bad = 1 } END { exit bad || rows != 60 }'
}

awk 'BEGIN { print "a,b,c,y"; for (k = 1; k <= 60; ++k) { a = (k * 37 % 61) / 64; b = (k * k % 67) / 32; c = (k * 11 % 17) / 4 + 10;
             printf "%.17g,%.17g,%.17g,%.17g\n", a, b, c, 1 + a * b - c } }' >table.csv

for method in salsa block-sum block-aug sals ssals als; do
    "$eintrain" fit table.csv -o model.json --method $method --degree 2 2>err.txt
    "$eintrain" predict model.json table.csv | close_to table.csv 4 || fail "the fit by $method"
done
"$eintrain" predict model.json table.csv >clean.txt
[ "$(head -1 clean.txt)" = y ] || fail "the header"
"$eintrain" stats model.json --json | grep -q '"parameters":45,"ranks":\[3,3\],"estimated_error":' || fail stats
"$eintrain" stats model.json | grep -q '^laws .*uniform:10:14' || fail "the law from the data"
"$eintrain" fit table.csv -o again.json --method als --degree 2 --threads 1 2>err.txt
cmp model.json again.json || fail "the same seed, on another number of threads"
for output in 1 2; do
    "$eintrain" predict "$here/model-v1.json" table.csv | cut -d, -f$output | close_to table.csv 4 || fail "a model of version 1"
done

# The same table as other programs save it.
sed 's/,/;/g; s/\./,/g' table.csv >1.csv
{ printf '\xEF\xBB\xBF'; sed 's/$/\r/' table.csv; } >2.csv
{ echo 'Runs of March'; echo '# a comment'; echo; sed 's/[^,]*/"&"/g' table.csv; echo ',,,'; } >3.csv
sed 's/,/   /g' table.csv >4.csv
tr , '\t' <table.csv >5.csv
awk -F, -v OFS=, 'NR == 1 { print " C", "note", "B ", "A"; next } { print $3, "text", $2, $1 }' table.csv >6.csv
tail -n +2 table.csv >7.csv
tail -n +2 table.csv | cut -d, -f1-3 >8.csv
awk -F, -v OFS=, 'NR == 1 { print "label", $0; next } { print "#" NR, $0 }' table.csv >9.csv
awk -F, -v OFS=, 'NR == 1 { print "# c,b,a"; next } { print $3, $2, $1 }' table.csv >10.csv
sed '1a m,K,s,N' table.csv >11.csv
for file in [0-9]*.csv; do
    "$eintrain" predict model.json "$file" | cmp - clean.txt || fail "the form $file"
done
"$eintrain" predict model.json - <table.csv | cmp - clean.txt || fail "standard input"

# A .npy file of the rows (1, 2), (2, 4) and (4, 8).
double() { printf '\0\0\0\0\0\0%b' "$1"; }
{
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }"
    for bytes in '\xf0\x3f' '\x00\x40' '\x00\x40' '\x10\x40' '\x10\x40' '\x20\x40'; do double "$bytes"; done
} >table.npy
"$eintrain" fit table.npy -o line.json --degree 1 2>err.txt
grep -q 'error is unknown' err.txt || fail "the note on few rows"
[ "$(echo 5 | "$eintrain" predict line.json - 2>err.txt | awk 'NR == 2 { printf "%.6f", $1 }')" = 10.000000 ] || fail npy
grep -q '1 of 1 rows' err.txt || fail "the note on extrapolation"

sed '1s/y/=y/' table.csv >formula.csv
"$eintrain" fit formula.csv -o two.json --target 4 --target A --law c=normal:12:2 --law uniform:0:3 2>err.txt
[ "$("$eintrain" predict two.json table.csv | sed -n 1p)" = "'=y,a" ] || fail "several targets, and names as text"

sed '5s/,[^,]*$//' table.csv >ragged.csv
sed '7s/^[^,]*/NaN/' table.csv >nan.csv
awk '{ print (NR == 1 ? "" : NR - 2) "," $0 }' table.csv >indexed.csv
head -c 150 table.npy >short.npy
head -c 200 model.json >short.json
refuses 'missing.csv: No such file' fit missing.csv -o model.json
refuses 'line 5: there are 3 fields' fit ragged.csv -o model.json
refuses 'line 7, column 1 ("a"): "NaN"' fit nan.csv -o model.json
refuses 'unknown argument --rnak' fit table.csv -o model.json --rnak 3
refuses '--ignore 1' fit indexed.csv -o model.json
sed '9s/^[^,]*/#N\/A/' table.csv >hash.csv
sed '1s/.*/0,1,2,3/' table.csv >numbered.csv
sed '1s/b/a/' table.csv >twice.csv
refuses 'line 9, column 1' fit hash.csv -o model.json
refuses 'name:3 or number:3' fit numbered.csv -o model.json --target 3
refuses '2 columns named "a"' fit twice.csv -o model.json
refuses 'lower one of them' fit table.csv -o model.json --degree 100 --rank 10
refuses 'cut short' fit short.npy -o model.json
refuses 'standard deviation' fit table.csv -o model.json --law normal:0:-1
refuses 'input "b" is' fit table.csv -o model.json --law uniform:0:1
refuses 'no column "z"' fit table.csv -o model.json --target z
refuses '--degree needs a whole number' fit table.csv -o model.json --degree -1
refuses 'overwrite the table' fit table.csv -o table.csv
refuses 'No space left' fit table.csv -o /dev/full
refuses 'cut short' stats short.json
echo "all checks of the command line passed"
