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

# close_to FILE COLUMN: the numbers on standard input, below a header, equal that column, row by row.
close_to() {
    paste -d, - <(cut -d, -f"$2" "$1") | awk -F, 'NR > 1 { ++rows; if (!(($1 - $2)^2 < 1e-16)) bad = 1 } END { exit bad || rows != 60 }'
}

# has KEY VALUES ARGUMENT...: stats prints this line.
has() { "$eintrain" stats "${@:3}" | grep "^$1 *$2" >/dev/null || fail "stats ${*:3}: $1"; }

awk 'BEGIN { print "a,b,c,y"; for (k = 1; k <= 60; ++k) { a = (k * 37 % 61) / 64; b = (k * k % 67) / 32; c = (k * 11 % 17) / 4 + 10;
             printf "%.17g,%.17g,%.17g,%.17g\n", a, b, c, 1 + a * b - c } }' >table.csv

for method in salsa block-sum block-aug sals ssals als auto; do
    "$eintrain" fit table.csv -o $method.json --method $method --degree 2 2>err.txt
    "$eintrain" predict $method.json table.csv | close_to table.csv 4 || fail "the fit by $method"
done
for method in als salsa block-sum block-aug sals ssals; do
    "$eintrain" fit table.csv -o published.json --method $method --degree 2 --as-published 2>err.txt
    has route "$method as published" published.json
    has estimated_error '\([0-9.]*e-\|0\.00\)' published.json
done
"$eintrain" fit table.csv -o published.json --method als --as-published --sweeps 7 2>err.txt
grep -q '"stopped":"[a-z ]*".*"history":\[\([^],]*,\)\{6\}[^],]*\]' published.json || fail "the number of sweeps"
"$eintrain" stats als.json --json | grep '"parameters":45,"ranks":\[3,3\],"estimated_error":' >/dev/null || fail stats
"$eintrain" fit table.csv -o model.json 2>err.txt
[ "$(wc -l <err.txt)" = 1 ] && grep -q 'by sparse' err.txt || fail "the route, and no progress in a pipe"
"$eintrain" predict model.json table.csv >clean.txt
[ "$(head -1 clean.txt)" = y ] || fail "the header"
has laws '.*uniform:10:14' model.json
refuses 'name one' fit table.csv -o model.json --as-published
refuses 'as published' fit table.csv -o model.json --method als --sweeps 2
"$eintrain" fit table.csv -o again.json --threads 1 2>err.txt
cmp model.json again.json || fail "the same seed, on another number of threads"
"$eintrain" fit table.csv -o again.json --start model.json 2>err.txt
for model in "$here"/../readers/corpus/model-v*.json; do
    for output in 1 2; do
        "$eintrain" predict "$model" table.csv | cut -d, -f$output | close_to table.csv 4 || fail "$model"
    done
done

# What users do with a model. Under these laws, a b has the variance 4/9 - 1/4, and c has 4/3.
"$eintrain" fit table.csv -o lawful.json --law a=uniform:0:1 --law b=uniform:0:2.0625 --law c=uniform:10:14 2>err.txt
has mean '-10.4844$' lawful.json
has variance '1.54012$' lawful.json
has sobol_total '.*, 0.865733$' lawful.json
has sobol_pairs '\[0, 0.019181, ' lawful.json --pairs
has quantiles '-10\.[45]' lawful.json --quantile 0.5
has exceedance '1, 0$' lawful.json --exceed -14 --exceed 0
"$eintrain" predict lawful.json table.csv --interval --gradient >all.csv
[ "$(head -1 all.csv)" = y,y_lower,y_upper,dy/da,dy/db,dy/dc ] || fail "the header of intervals and gradients"
cut -d, -f4 all.csv | close_to table.csv 2 || fail "the gradient"
awk -F, 'NR > 1 && !($2 <= $1 && $1 <= $3) { exit 1 }' all.csv || fail "the intervals"
"$eintrain" reduce lawful.json -o slice.json --fix c=11 --keep b
has mean '-9.4843' slice.json
has inputs 'b$' slice.json
"$eintrain" sample lawful.json -n 60 >next.csv
[ "$(head -1 next.csv)" = a,b,c,weight ] && "$eintrain" predict lawful.json next.csv 2>err.txt >out.txt && [ ! -s err.txt ] || fail sample
"$eintrain" sample --law t=log-uniform:1:9 --law normal:0:1 --degree 3 -n 60 | awk -F, 'NR == 1 { print $0 ",y"; next } { printf "%s,%.17g\n", $0, log($1) * $2 }' >design.csv
"$eintrain" fit design.csv -o logarithm.json --weight weight --law t=log-uniform:1:9 --law x2=normal:0:1 2>err.txt
"$eintrain" predict logarithm.json design.csv | close_to design.csv 4 || fail "a fit on a design"

# The same table as other programs save it. tests/readers has the forms of text.
awk -F, -v OFS=, 'NR == 1 { print " C", "note", "B ", "A"; next } { print $3, "text", $2, $1 }' table.csv >1.csv
tail -n +2 table.csv >2.csv
tail -n +2 table.csv | cut -d, -f1-3 >3.csv
awk -F, -v OFS=, 'NR == 1 { print "label", $0; next } { print "#" NR, $0 }' table.csv >4.csv
for file in [1-4].csv; do
    "$eintrain" predict model.json "$file" | cmp - clean.txt || fail "the form $file"
done
"$eintrain" predict model.json - <table.csv | cmp - clean.txt || fail "standard input"
awk '{ print (NR == 1 ? "" : NR - 2) "," $0 }' table.csv >indexed.csv
awk '{ print $0 "," (NR == 1 ? "Run ID" : "r" NR) }' table.csv >named.csv
sed 's/$/,/' table.csv >closed.csv
for file in indexed named closed; do
    "$eintrain" fit $file.csv -o again.json 2>err.txt
    "$eintrain" predict again.json table.csv | cmp - clean.txt || fail "the fit to $file.csv"
    [ $file = closed ] || grep -q 'numbers the rows' err.txt || fail "the note on $file.csv"
done
printf '1 2\n2 4\n4 8\n' | "$eintrain" fit - -o line.json 2>err.txt
grep -q 'error is unknown' err.txt || fail "the note on few rows"
[ "$(echo 5 | "$eintrain" predict line.json - 2>err.txt | awk 'NR == 2 { printf "%.6f", $1 }')" = 10.000000 ] || fail "a line"
grep -q '1 of 1 rows' err.txt || fail "the note on extrapolation"

# Names stay text, in CSV, C and HTML.
sed '1s|y|=y*/<b>|' table.csv >formula.csv
"$eintrain" fit formula.csv -o two.json --target 4 --target A --method als --law c=normal:12:2 --law uniform:0:3 2>err.txt
[ "$("$eintrain" predict two.json table.csv | sed -n 1p)" = "'=y*/<b>,a" ] || fail "several targets, and names as text"
"$eintrain" report two.json -o two.html
grep -qF '<h2>=y*/&lt;b&gt;</h2>' two.html && ! grep -q '<b>\|<script\|http' two.html || fail "names in the report"
"$eintrain" report lawful.json -o lawful.html
[ "$(grep -o '<svg' lawful.html | wc -l)" = 6 ] || fail "the plots of the report"
"$eintrain" fit table.csv -o waves.json --method als --dictionary fourier 2>err.txt
"$eintrain" fit table.csv -o powers.json --dictionary monomial 2>err.txt
for model in two:table logarithm:design block-sum:table sals:table waves:table powers:table; do
    "$eintrain" export "${model%:*}.json" -o model.c --name f
    cat model.c - >main.c <<END
#include <stdio.h>
int main(void) {
    double x[4], y[2];
    for (scanf("%*s"), puts("y"); scanf("%lf,%lf,%lf,%lf", x, x + 1, x + 2, x + 3) == 4; printf("%.17g\n", y[0]))
        $([ "$model" = two:table ] && echo 'f(x + 1, y)' || echo 'y[0] = f(x)');
    return 0;
}
END
    "${CC:-cc}" -std=c89 -pedantic -Wall -Werror -Wno-unused-result main.c -o exported
    "$eintrain" predict "${model%:*}.json" "${model#*:}.csv" >expected.csv
    ./exported <"${model#*:}.csv" | close_to expected.csv 1 || fail "the C function of $model"
done

# On a terminal, a long fit shows its progress, and Ctrl-C then keeps a model. Left alone, it takes a minute.
awk 'BEGIN { for (row = 1; row <= 1000; ++row) { for (sum = k = 0; k < 6; ++k) { sum += x = sin(row * row * (k + 1)); printf "%g,", x }
             for (k = 1; k <= 64; ++k) printf "%g%s", 1 / (k / 9 + 7 + sum), k < 64 ? "," : "\n" } }' >long.csv
rm -f keys screen.txt stopped.json && mkfifo keys
{
    until grep -qs 'Ctrl-C keeps the best model so far' screen.txt || [ -e stopped.json ]; do sleep 0.1; done
    printf '\003'
} >keys &
typist=$!
trap 'kill $typist' EXIT
SHELL=/bin/sh eintrain=$eintrain script -qefc 'exec "$eintrain" fit long.csv -o stopped.json --method sals --target 7..70' \
    screen.txt <keys >out.txt || fail "Ctrl-C: $(cat screen.txt)"
trap - EXIT
grep -q 's: step [0-9]*, error about' screen.txt || fail "the progress on a terminal"
grep -qF $'\e[Keintrain: y1: by sals' screen.txt || fail "the progress is wiped"
grep -qF 'y64: by sals (cancelled)' screen.txt || fail "the ending is named"
has stopped '.*cancelled' stopped.json

sed '5s/,[^,]*$//' table.csv >ragged.csv
sed '7s/^[^,]*/NaN/' table.csv >nan.csv
sed '9s/^[^,]*/#N\/A/' table.csv >hash.csv
sed '1s/.*/0,1,2,3/' table.csv >numbered.csv
sed '1s/b/a/' table.csv >twice.csv
sed '1s/^/k/' indexed.csv >counted.csv
head -c 200 model.json >short.json
refuses 'missing.csv: No such file' fit missing.csv -o model.json
refuses 'line 5: there are 3 fields' fit ragged.csv -o model.json
refuses 'line 7, column 1 ("a"): "NaN"' fit nan.csv -o model.json
refuses 'unknown argument --rnak' fit table.csv -o model.json --rnak 3
refuses '--ignore 1' fit counted.csv -o model.json
refuses 'line 9, column 1' fit hash.csv -o model.json
refuses 'name:3 or number:3' fit numbered.csv -o model.json --target 3
refuses '2 columns named "a"' fit twice.csv -o model.json
refuses 'lower one of them' fit table.csv -o model.json --method als --degree 100 --rank 10
refuses 'standard deviation' fit table.csv -o model.json --law normal:0:-1
refuses 'input "b" is' fit table.csv -o model.json --law uniform:0:1
refuses 'no column "z"' fit table.csv -o model.json --target z
refuses '--degree needs a whole number' fit table.csv -o model.json --degree -1
refuses 'would overwrite' fit table.csv -o table.csv
refuses 'would overwrite' report model.json -o model.json
refuses 'No space left' fit table.csv -o /dev/full
refuses 'cut short' stats short.json
echo 5 >five.csv
refuses 'error of output 1 is unknown' predict line.json five.csv --interval
if (ulimit -f 1 && "$eintrain" fit table.csv -o model.json --method als 2>err.txt); then fail "a full disk"; fi
grep -q 'File too large' err.txt && cmp model.json before.json && [ ! -e model.json.*.part ] || fail "what a full disk leaves"
if yes 1,1,11 | "$eintrain" predict model.json - 2>err.txt | head -1 >out.txt; then fail "a closed pipe"; fi
grep -q 'Broken pipe' err.txt || fail "the message on a closed pipe"
for command in fit predict stats reduce sample export report; do
    "$eintrain" $command --help | grep "Example: eintrain $command" >/dev/null || fail "the help of $command"
done
echo "all checks of the command line passed"
