# What the cases read or run, made once. PROGRAMS and TOOLS are directories.
.DELETE_ON_ERROR:

reads.bam: $(PROGRAMS)/reads.pl
	perl $< 200000 | samtools view -b -o $@

reads.zst: $(PROGRAMS)/reads.pl
	perl $< 100000 | zstd -q -o $@

table.bin:
	head -c 384M /dev/urandom >$@

block.bin:
	head -c 64M /dev/urandom >$@

survey.csv survey.rds &:
	Rscript -e 'table <- data.frame(matrix(runif(1.5e6), ncol = 10))' \
	  -e 'write.csv(table, "survey.csv", row.names = FALSE)' \
	  -e 'saveRDS(table, "survey.rds", compress = FALSE)'

plate.csv.gz:
	perl -e 'print join(",", map { sprintf "%.4f", 100 * rand } 1 .. 100), "\n" for 1 .. 20000' | gzip >$@

reference-blas:
	mkdir -p $@.new && cp -P $(TOOLS)/system/usr/lib/*/blas/libblas.so.3* $@.new && mv $@.new $@

%: $(PROGRAMS)/%.go
	CGO_ENABLED=0 $(TOOLS)/go/bin/go build -o $@ $<
