// Prometheus's answers as Grafana's data frames, after a panel's transformations and overrides.
const D = require('@grafana/data');
const { lastValueFrom } = require('rxjs');

// A Grafana server fills these registries; here they hold just what the dashboards use.
const STANDARD = ['displayName', 'unit', 'decimals', 'min', 'max', 'noValue', 'color', 'thresholds', 'mappings', 'links'];
const CUSTOM = ['width', 'cellOptions', 'align', 'stacking', 'lineStyle', 'lineWidth', 'fillOpacity', 'showPoints', 'axisSoftMax'];
const property = (path, isCustom) => ({
  id: isCustom ? `custom.${path}` : path, name: path, path, isCustom,
  process: (value) => value, shouldApply: (field) => field.type !== 'time',
});
D.standardFieldConfigEditorRegistry.setInit(() => [
  ...STANDARD.map((path) => property(path, false)),
  ...CUSTOM.map((path) => property(path, true)),
]);
D.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(D.standardTransformers))].map((t) => (
    { id: t.id, name: t.name, defaultOptions: t.defaultOptions, transformation: () => Promise.resolve(t) }
  )));

function tableFrame(target, result, several, end) {
  const labels = [...new Set(result.flatMap((series) => Object.keys(series.metric)))].sort();
  const fields = [
    { name: 'Time', type: 'time', values: result.map(() => end * 1000) },
    ...labels.map((name) => ({ name, type: 'string', values: result.map((s) => s.metric[name] ?? '') })),
    { name: several ? `Value #${target.refId}` : 'Value', type: 'number', values: result.map((s) => Number(s.value[1])) },
  ];
  return D.toDataFrame({ refId: target.refId, fields });
}

function seriesFrame(target, { metric, value, values = [value] }) {
  const legend = target.legendFormat?.replace(/{{(\w+)}}/g, (_, label) => metric[label]);
  const fields = [
    { name: 'Time', type: 'time', values: values.map(([time]) => time * 1000) },
    { name: 'Value', type: 'number', config: { displayNameFromDS: legend }, values: values.map(([, v]) => Number(v)) },
  ];
  return D.toDataFrame({ refId: target.refId, fields });
}

export async function framesOf(panel, results, end, theme) {
  const answers = panel.targets.flatMap((target, index) => {
    if (target.format !== 'table') return results[index].map((series) => seriesFrame(target, series));
    return results[index].length ? [tableFrame(target, results[index], panel.targets.length > 1, end)] : [];
  });
  const data = await lastValueFrom(D.transformDataFrame(panel.transformations ?? [], answers));
  return D.applyFieldOverrides({ data, fieldConfig: panel.fieldConfig, theme, replaceVariables: (text) => text, timeZone: 'utc' });
}
