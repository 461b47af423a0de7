# The languages and parallel runtimes that the scoreboard and `make test-runtimes` run.
system_header mpicc.mpich mpi.h mpich libmpich-dev
system_package Rscript r-base-core libopenblas0-pthread
system_package '/usr/lib/llvm-*/lib/libomp.so' libomp-dev
system_package javac default-jdk-headless
system_package pigz pigz
system_package gdb gdb
system_package strace strace
system_package perf linux-perf
conda_environment runtimes julia ocaml
conda_environment go go-nocgo
system_package gfortran gfortran
system_package g++ g++
system_package cargo cargo
for version in 8 9 10 11 12 13 14 15; do conda_environment "python3.$version" "python=3.$version"; done

# The third-party software of the scoreboard's cases.
system_package samtools samtools
system_package sqlite3 sqlite3
system_package node nodejs
system_package perl perl
system_package xz xz-utils
system_package ffmpeg ffmpeg
system_package zstd zstd
system_package clang-14 clang-14
system_package /usr/lib/R/site-library/Rmpi r-cran-rmpi
system_package /usr/lib/python3/dist-packages/numpy python3-numpy # which takes the system's BLAS
system_package /usr/lib/python3/dist-packages/mpi4py python3-mpi4py
[ -f "$TOOLS/system/usr/include/armadillo" ] || unpack_package system libarmadillo-dev
[ -d "$TOOLS/system/usr/include/eigen3" ] || unpack_package system libeigen3-dev
# Unpacked and not installed, so that the machine's own choice of BLAS stays.
compgen -G "$TOOLS/system/usr/lib/*/blas/libblas.so.3" >/dev/null ||
  unpack_package system libblas3 libblas-dev liblapack-dev
if ! cmp -s scripts/tools/science.txt "$TOOLS/science/installed.txt"; then
  python3 -m venv "$TOOLS/science"
  "$TOOLS/science/bin/pip" install -q -r scripts/tools/science.txt || missing "torch and others (pip)"
  cp scripts/tools/science.txt "$TOOLS/science/installed.txt"
fi
