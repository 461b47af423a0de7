import java.util.Random;
import java.util.concurrent.Executors;

/** Folds: a pool with a thread for each processor that Java sees folds RNA by Nussinov's method. */
public class Folds {
    static int pairs(int[] bases) {
        int[][] best = new int[bases.length + 1][bases.length + 1];
        for (int from = bases.length - 1; from >= 0; from--)
            for (int to = from + 4; to < bases.length; to++) {
                int most = best[from + 1][to - 1] + (bases[from] + bases[to] == 3 ? 1 : 0);
                for (int cut = from; cut < to; cut++)
                    most = Math.max(most, best[from][cut] + best[cut + 1][to]);
                best[from][to] = most;
            }
        return best[0][bases.length - 1];
    }

    public static void main(String[] args) {
        var pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        for (int i = 0; i < 100000; i++) {
            var random = new Random(i);
            pool.execute(() -> System.out.println(Math.min(1, pairs(random.ints(500, 0, 4).toArray()))));
        }
        pool.shutdown();
    }
}
