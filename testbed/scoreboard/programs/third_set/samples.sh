# samples.sh COMPRESSOR...: for each sample, all cores simulate reads, which are then compressed.
set -e
for sample in 1 2 3 4; do
  ./sequencer 70000 >"sample$sample.fastq"
  "$@" "sample$sample.fastq"
  echo 1
done
