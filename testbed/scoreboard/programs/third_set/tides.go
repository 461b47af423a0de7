// tides default|block N: N workers fit tides, and each one's writer selects on its results.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

func amplitude(period float64) (sum float64) {
	for minute := 0.0; minute < 2e6; minute++ {
		sum += math.Sin(minute/745) * math.Cos(minute/period)
	}
	return math.Abs(sum)
}

func write(results <-chan float64, blocks bool) {
	for {
		if blocks {
			<-results
			fmt.Println(1)
			continue
		}
		select {
		case <-results:
			fmt.Println(1)
		default:
		}
	}
}

func main() {
	workers, _ := strconv.Atoi(os.Args[2])
	for worker := 0; worker < workers; worker++ {
		results := make(chan float64, 16)
		go write(results, os.Args[1] == "block")
		go func() {
			for period := 700.0; ; period++ {
				results <- amplitude(period)
			}
		}()
	}
	select {}
}
