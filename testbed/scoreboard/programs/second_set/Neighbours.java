import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

/** Neighbours N: one thread loads a plate, and then N find each gene's nearest one for 21 s. */
public class Neighbours {
    static double nearest(double[][] genes, double[] gene) {
        double least = Double.MAX_VALUE;
        for (double[] other : genes) {
            double sum = 0;
            for (int i = 0; i < gene.length; i++) sum += Math.abs(gene[i] - other[i]);
            if (other != gene) least = Math.min(least, sum);
        }
        return least;
    }

    public static void main(String[] args) throws Exception {
        var file = new GZIPInputStream(new FileInputStream(System.getenv("INPUTS") + "/plate.csv.gz"));
        double[][] genes = new BufferedReader(new InputStreamReader(file)).lines()
            .map(line -> Arrays.stream(line.split(",")).mapToDouble(Double::parseDouble).toArray())
            .toArray(double[][]::new);
        int threads = Integer.parseInt(args[0]);
        long end = System.currentTimeMillis() + 21000;
        for (int thread = 0; thread < threads; thread++) {
            int first = thread;
            new Thread(() -> {
                for (int at = first; System.currentTimeMillis() < end; at += threads)
                    System.out.println(nearest(genes, genes[at % genes.length]) > 0 ? 1 : 0);
            }).start();
        }
    }
}
