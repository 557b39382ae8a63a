// The steps and values of a Vue component, under each runner.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, jest30, vitest4 } from '../support/project.mjs';
import { ask, record } from './support.mjs';

const files = {
  'src/Counter.vue': `<template>
  <button class="go" @click="add">{{ count }}</button>
</template>

<script setup>
import { reactive, ref } from 'vue';
const count = ref(0);
const seen = reactive({ clicks: [] });
function add() {
  const step = 2;
  count.value += step;
  seen.clicks.push(step);
}
</script>
`,
  'src/counter.test.js': `import { createApp, nextTick } from 'vue';
import Counter from './Counter.vue';
test('counts', async () => {
  createApp(Counter).mount(document.body);
  const button = document.querySelector('button');
  button.click();
  await nextTick();
  expect(button.textContent).toBe('2');
});`,
};

const jestConfig = {
  testEnvironment: 'jsdom',
  testEnvironmentOptions: { customExportConditions: ['node', 'node-addons'] },
  moduleFileExtensions: ['js', 'json', 'vue'],
  transform: { '\\.vue$': '@vue/vue3-jest', '\\.js$': 'babel-jest' },
};

const SETUPS = {
  Jest: {
    runner: { ...jest30, toolbox: 'jest-components' },
    files: {
      'jest.config.json': jestConfig,
      'babel.config.json': { presets: [['@babel/preset-env', { targets: { node: 'current' } }]] },
    },
  },
  'Vitest with happy-dom': {
    runner: { ...vitest4, toolbox: 'components' },
    files: {
      'vitest.config.mjs': `import vue from '@vitejs/plugin-vue';
export default { plugins: [vue()], test: { environment: 'happy-dom' } };`,
    },
  },
};

for (const [title, setup] of Object.entries(SETUPS)) {
  test(`Vue under ${title}`, async (t) => {
    const project = await createProject(t, { ...setup, files: { ...files, ...setup.files } });
    await project.start();
    await project.settle();
    const { result, first, all } = await record(project, 'src/counter.test.js');
    assert.equal(result.status, 'passed');
    assert.deepEqual(first('src/Counter.vue:7').values, { count: 'Ref { value: 0 }' });
    const adding = first('src/Counter.vue:11');
    assert.deepEqual(adding.values, { count: 'Ref { value: 2 }', step: '2' });
    assert.deepEqual(adding.stack, ['add:11', 'test callback:6']);
    assert.deepEqual(Object.keys(adding.scopes.Closure).sort(), ['add', 'count', 'seen']);
    assert.deepEqual(first('src/Counter.vue:12').values, {
      seen: 'Proxy(Object) { clicks: [2] }',
      step: '2',
    });
    assert.deepEqual(first('src/counter.test.js:8').values, {
      button: '<button class="go">2</button>',
    });

    // vue-jest gives the template no source map.
    if (setup.runner.name === 'jest') return;
    const drawn = all('src/Counter.vue:2').map(({ values }) => values.count);
    assert.deepEqual(drawn, ['Ref { value: 0 }', 'Ref { value: 2 }']);
    const { inspection } = await ask(project, 'inspect', 'src/Counter.vue:2', {
      expression: 'count + 1',
    });
    assert.deepEqual(inspection.tests[0].values, [{ text: '1' }, { text: '3' }]);
  });
}
