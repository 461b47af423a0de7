// expression serial|parallel N: loads the plates of a screen, and then N goroutines bootstrap them.
package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
)

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loadPlate gives the mean level of each gene.
func loadPlate(path string) (means []float64) {
	file := check(os.Open(path))
	defer file.Close()
	table := csv.NewReader(check(gzip.NewReader(file)))
	table.ReuseRecord = true
	for {
		row, err := table.Read()
		if err == io.EOF {
			return means
		}
		sum := 0.0
		for _, cell := range check(row, err) {
			sum += check(strconv.ParseFloat(cell, 64))
		}
		means = append(means, sum/float64(len(row)))
	}
}

func bootstrap(means []float64) (sum float64) {
	for range 750 * len(means) {
		sum += means[rand.IntN(len(means))]
	}
	return sum
}

func each(items, workers int, do func(int)) {
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for item := worker; item < items; item += workers {
				do(item)
			}
		})
	}
	group.Wait()
}

func main() {
	workers := check(strconv.Atoi(os.Args[2]))
	loaders := map[string]int{"serial": 1, "parallel": workers}[os.Args[1]]
	plates := make([][]float64, 84)
	each(len(plates), loaders, func(i int) { plates[i] = loadPlate(os.Getenv("INPUTS") + "/plate.csv.gz") })
	each(len(plates), workers, func(i int) { fmt.Println(min(1, int(bootstrap(plates[i])))) })
}
