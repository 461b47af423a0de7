// galaxies shared|own N: N goroutines count the pairs of galaxies that lie close together.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"sync/atomic"
)

type galaxy struct{ x, y, z float64 }

var closePairs atomic.Int64

func countPairs(field []galaxy, shared bool) {
	var own int64
	for i, a := range field {
		for _, b := range field[:i] {
			x, y, z := a.x-b.x, a.y-b.y, a.z-b.z
			if x*x+y*y+z*z > 1 {
				continue
			}
			if shared {
				closePairs.Add(1)
			} else {
				own++
			}
		}
	}
	closePairs.Add(own)
}

func main() {
	workers, _ := strconv.Atoi(os.Args[2])
	for range workers {
		go func() {
			field := make([]galaxy, 2000)
			for {
				for i := range field {
					field[i] = galaxy{rand.Float64(), rand.Float64(), rand.Float64()}
				}
				countPairs(field, os.Args[1] == "shared")
				fmt.Println(1)
			}
		}()
	}
	select {}
}
