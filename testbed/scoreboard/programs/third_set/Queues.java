// Queues N: threads simulate waiting lines, each with a java.util.Random of its own.
import java.util.Random;

public class Queues {
    static double meanWait(Random random, int arrivals) {
        double wait = 0, total = 0;
        for (int i = 0; i < arrivals; i++) {
            double service = -0.9 * Math.log(1 - random.nextDouble());
            wait = Math.max(0, wait + service + Math.log(1 - random.nextDouble()));
            total += wait;
        }
        return total / arrivals;
    }

    public static void main(String[] words) {
        for (int thread = 0; thread < Integer.parseInt(words[0]); thread++)
            new Thread(() -> {
                while (meanWait(new Random(), 500_000) > 0) System.out.println(1);
            }).start();
    }
}
