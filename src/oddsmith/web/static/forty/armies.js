export default { tab: "Armies", title: "Army against army", start: () => ({}), form: () => [], results: () => [] };
