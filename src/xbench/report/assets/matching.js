// analysis/matching.py, which gives the rules.

// The axes that only A has, and those that only B has.
function exclusiveAxes(track, a, b) {
  const has = (results, axis) => results.some(result => track.points[result.point][axis] >= 0);
  const counted = allAxes(track).filter(axis => !DATA.ignore.includes(track.parameters[axis]));
  return [
    [a, b],
    [b, a],
  ].map(([own, other]) => counted.filter(axis => has(own, axis) && !has(other, axis)));
}

// Every result as [a, b], with its partner or null.
function match(track, a, b) {
  const unpaired = new Map(a.map(result => [result.point, result])),
    partners = new Map();
  for (const result of b)
    if (unpaired.has(result.point)) {
      partners.set(result, [unpaired.get(result.point)]);
      unpaired.delete(result.point);
    }
  const [onlyA, onlyB] = unpaired.size && partners.size < b.length ? exclusiveAxes(track, a, b) : [[], []];
  const mayBeRenamed = onlyA.length && onlyB.length;
  if (unpaired.size && (!mayBeRenamed || onlyA.length + onlyB.length === 2)) {
    const ignored = axis => DATA.ignore.includes(track.parameters[axis]);
    const shared = allAxes(track).filter(axis => !ignored(axis) && !onlyA.includes(axis) && !onlyB.includes(axis));
    const alike = (results, own) =>
      grouped(results, ({point}) =>
        [...shared, ...(mayBeRenamed ? own : [])].map(axis => track.spellings[axis][track.points[point][axis]]).join(),
      );
    const leftInA = alike(unpaired.values(), onlyA),
      leftInB = b.filter(result => !partners.has(result));
    for (const [key, inB] of alike(leftInB, onlyB)) {
      const inA = leftInA.get(key) ?? [];
      if (Math.min(inA.length, inB.length) !== 1) continue;
      for (const result of inB) partners.set(result, inA);
      for (const result of inA) unpaired.delete(result.point);
    }
  }
  return b
    .flatMap(result => (partners.get(result) ?? [null]).map(partner => [partner, result]))
    .concat([...unpaired.values()].map(result => [result, null]));
}
