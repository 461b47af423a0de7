// The plug-in of Plugins: rain runs down a chain of reservoirs.
import java.util.function.DoubleUnaryOperator;

public class Catchment implements DoubleUnaryOperator {
    static class Reservoir {
        double stored;

        double evaporation() {
            return Math.min(0.01 * stored, 0.05);
        }

        double drain(double inflow, double rate) {
            stored += inflow - evaporation();
            double outflow = rate * stored;
            stored -= outflow;
            return outflow;
        }
    }

    public double applyAsDouble(double rate) {
        var chain = new java.util.ArrayList<Reservoir>();
        for (int i = 0; i < 20; i++) chain.add(new Reservoir());
        double total = 0;
        for (int hour = 0; hour < 20_000; hour++) {
            double flow = 1 + hour % 24;
            for (Reservoir reservoir : chain) flow = reservoir.drain(flow, rate);
            total += flow;
        }
        return total;
    }
}
