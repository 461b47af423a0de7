// drift N: N goroutines simulate genetic drift with math/rand's own functions, which take no lock.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"strconv"
)

func generation(carriers, size int) (next int) {
	for range size {
		if rand.Intn(size) < carriers {
			next++
		}
	}
	return next
}

func main() {
	workers, _ := strconv.Atoi(os.Args[1])
	for range workers {
		go func() {
			for {
				carriers := 5000
				for range 200 {
					carriers = generation(carriers, 10000)
				}
				fmt.Println(1)
			}
		}()
	}
	select {}
}
