// anneal N: N goroutines shorten a tour, and look between moves for a request to stop.
package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"
)

func anneal(ctx context.Context) {
	tour := make([][2]float64, 500)
	for i := range tour {
		tour[i] = [2]float64{rand.Float64(), rand.Float64()}
	}
	gap := func(a, b int) float64 { return math.Hypot(tour[a][0]-tour[b][0], tour[a][1]-tour[b][1]) }
	for move := 1; ; move++ {
		select {
		case <-ctx.Done():
			return
		default:
		}
		a := rand.IntN(len(tour) - 2)
		b := a + 1 + rand.IntN(len(tour)-2-a)
		longer := gap(a, b) + gap(a+1, b+1) - gap(a, a+1) - gap(b, b+1)
		if rand.Float64() < math.Exp(-longer/0.1) {
			slices.Reverse(tour[a+1 : b+1])
		}
		if move%200000 == 0 {
			fmt.Println(1)
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	workers, _ := strconv.Atoi(os.Args[1])
	for range workers {
		go anneal(ctx)
	}
	<-ctx.Done()
}
